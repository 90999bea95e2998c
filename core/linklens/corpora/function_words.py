"""Pronouns and articles of some languages other than English.

A list is only ever matched against a whole mention, so it does no harm that "la" is also an article.
"""

import unicodedata


def _sets(**words: str) -> dict[str, frozenset[str]]:
    return {language: frozenset(listed.split()) for language, listed in words.items()}


def _inflected(stems: str, endings: str) -> str:
    """A hyphen is no ending."""
    return " " + " ".join(stem + ending.strip("-") for stem in stems.split() for ending in endings.split())


# Personal, possessive, reflexive, relative and demonstrative.
PRONOUNS = _sets(
    fr="""je j me m moi tu te t toi il elle on le la l lui se s soi nous vous ils elles les leur leurs eux y en
        mon ma mes ton ta tes son sa ses notre nos votre vos qui que qu dont où lequel laquelle lesquels lesquelles
        auquel auxquels auxquelles duquel desquels desquelles ce c ça cela ceci celui celle ceux celles t-il t-elle t-on
        moi-même toi-même lui-même elle-même soi-même nous-mêmes vous-même vous-mêmes eux-mêmes elles-mêmes"""
    + _inflected("celui- celle- ceux- celles-", "ci là"),
    de="""ich mich mir du dich dir er ihn ihm sie es wir uns euch ihnen sich man euer der die das dem den denen deren
        dessen dies"""
    + _inflected("mein dein sein ihr unser eur dies jen welch", "- e em en er es"),
    es="""yo me mí conmigo tú te ti contigo vos usted ustedes él ella ello ellos ellas lo la le los las les se sí
        consigo nos os mi mis tu tus su sus que quien quienes donde este ese aquel esto eso aquello esta esa
        estos esos"""
    + _inflected("nosotr vosotr nuestr vuestr mí tuy suy cuy", "o a os as"),
    it="""io me mi tu te ti lui lei egli ella lo la l li le gli ne si sé noi ci voi vi loro che cui ciò
        mio mia miei mie tuo tua tuoi tue suo sua suoi sue"""
    + _inflected("ess nostr vostr quest quell", "o a i e"),
    pt="""eu me mim comigo tu te ti contigo você vocês o a os as lhe lhes se si consigo nós nos vós vos lo la los las
        que quem onde isto isso aquilo meu meus teu teus seu seus minha minhas tua tuas sua suas"""
    + _inflected("el del nel est ess aquel", "e a es as")
    + _inflected("noss voss cuj", "o a os as"),
    nl="""ik me mij mijn jij je jou jouw u uw hij hem zijn z'n zij ze haar het wij we ons onze jullie hen hun zich
        zichzelf die dat deze dit wie wiens""",
    ru="""я меня мне мной ты тебя тебе тобой он его него ему нему им ним нём нем она её ее неё нее ей ней ею оно мы нас
        нам нами вы вас вам вами они их них ими ними себя себе собой это"""
    + _inflected("мо тво сво", "й я ё е и его ей ему ю им их ими ём ем")
    + _inflected("наш ваш", "- а е и его ей ему у им их ими ем")
    + _inflected("котор", "ый ая ое ые ого ой ому ую ым ых ыми ом"),
    ja="""これ それ あれ この その あの ここ そこ あそこ こちら そちら これら それら
        彼ら 彼等 彼女ら 我々 われわれ 自身 自ら"""
    + _inflected("私 わたし あたし 僕 ぼく 俺 おれ あなた 君 きみ お前 彼 彼女 自分", "- たち 達"),
    zh="自己 其 之 这 那 這 这里 那里 這裡 那裡 这些 那些"
    + _inflected("我 你 您 妳 他 她 它 牠 咱", "- 们 們 的 们的 們的 自己"),
)
ARTICLES = _sets(
    fr="le la les l un une des du de d au aux",
    de="der die das dem den des ein eine einem einen einer eines",
    es="el la los las lo un una unos unas del al",
    it="il lo la l i gli le un uno una",
    pt="o a os as um uma uns umas",
    nl="de het een",
)


def folded(string: str) -> str:
    """Equal for strings that differ only in case, width or spacing."""
    return " ".join(unicodedata.normalize("NFKC", string).casefold().split())


def is_listed_pronoun(string: str, language: str) -> bool:
    """As in "l'" and "-elle" too."""
    return folded(string).replace("’", "'").strip("-' ") in PRONOUNS.get(language, ())
