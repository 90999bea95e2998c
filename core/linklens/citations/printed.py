"""Tables 5 to 7 of Nomoto's "Finding Where Citations Come From", as printed. None of this was measured here."""

MRR = {
    "tac2014": {
        "nn0": (0.050, 0.077, 0.123, 0.158, 0.181, 0.190),
        "nn1": (0.086, 0.106, 0.140, 0.164, 0.171, 0.206),
        "nn2": (0.097, 0.072, 0.073, 0.089, 0.099, 0.180),
        "rsvm": (0.130, 0.174, 0.183, 0.246, 0.306, 0.285),
        "tfidf": (0.049, 0.108, 0.147, 0.188, 0.206, 0.227),
    },
    "dsa2016": {
        "nn0": (0.052, 0.100, 0.154, 0.189, 0.242, 0.252),
        "nn1": (0.052, 0.119, 0.171, 0.216, 0.2259, 0.210),
        "nn2": (0.101, 0.126, 0.152, 0.192, 0.2414, 0.207),
        "rsvm": (0.070, 0.127, 0.141, 0.168, 0.2072, 0.213),
        "tfidf": (0.032, 0.074, 0.092, 0.140, 0.157, 0.174),
    },
    "srd2016": {
        "nn0": (0.066, 0.102, 0.164, 0.188, 0.230, 0.255),
        "nn1": (0.044, 0.082, 0.101, 0.111, 0.188, 0.209),
        "nn2": (0.076, 0.105, 0.115, 0.123, 0.147, 0.092),
        "rsvm": (0.053, 0.071, 0.114, 0.148, 0.186, 0.188),
        "tfidf": (0.049, 0.108, 0.147, 0.188, 0.206, 0.227),
    },
}
WHY_THEY_DIFFER = (
    "The paper's figures cannot be matched, and we have not tuned towards them. Its TF-IDF rows for TAC2014 and "
    "SRD2016 are identical, and all three are close to a random ranking. Its MRR falls as the width grows in five "
    "places, which no single ranking can do. In its R-SVM the citance cancels out, so all citances of a paper get "
    "one ranking. It names no train and test split, and its Table 4 gives SRD2016 161 citances where the files, "
    "and its own triplet count, have 350."
)
