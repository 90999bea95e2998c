from linklens.corpora.formats.prose import join_words


def test_words_join_as_prose():
    words = [
        "\" I ca n't , \" said Jo 's well - read _ aunt _ -LRB- twice -RRB- .",
        '" The boys \' dog -- no ! "',
        "猫 が いる 。",
    ]
    assert (
        join_words([s.split() for s in words]).text
        == '"I can\'t," said Jo\'s well-read _aunt_ (twice). "The boys\' dog--no!" 猫がいる。'
    )
