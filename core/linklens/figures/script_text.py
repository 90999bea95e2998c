"""A script's code, told apart from its comments and literals, so that patterns can be used on the code alone."""

import re

_MARK = "\0"
_MARKED_LITERAL = re.compile(rf"{_MARK}(\d+){_MARK}")
_TURNING_POINT = re.compile(r"""["'`/{}]""")
_COMMENT = re.compile(r"//.*|/\*[\s\S]*?\*/")
_STRING = re.compile(r""""(?:[^"\\\n]|\\[\s\S])*"|'(?:[^'\\\n]|\\[\s\S])*'""")
_TEMPLATE_TEXT = re.compile(r"[`}](?:[^`\\$]|\\[\s\S]|\$(?!\{))*(?:`|\$\{)")
_PATTERN = re.compile(r"/(?!\*)(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*\])+/")
_VALUE_END = re.compile(r"(?:[\w$)\]]|\+\+|--)$")
_KEYWORD_END = re.compile(r"(?<![\w$.])(?:return|typeof|case|in|of|else|do|void|throw|await|yield)$")
_LONGEST_KEYWORD = 8


class ScriptText:
    """`code` has no comments, and a numbered mark for each string, regular expression and piece of a template."""

    def __init__(self, source: str) -> None:
        self.code = ""
        self._literals: list[str] = []
        self._open_braces: list[str] = []
        done = 0
        while point := _TURNING_POINT.search(source, done):
            self.code += source[done : point.start()]
            done = self._take(source, point.start())
        self.code += source[done:]

    def restore(self, code: str) -> str:
        """Puts the literals back into some of the code."""
        return _MARKED_LITERAL.sub(lambda mark: self._literals[int(mark[1])], code)

    def _take(self, source: str, start: int) -> int:
        """Returns the end of what starts here."""
        if comment := _COMMENT.match(source, start):
            self.code += "\n" if "\n" in comment[0] else " "
            return comment.end()
        kind = self._literal_kind(source[start])
        if kind is None:
            self.code += source[start]
            return start + 1
        literal = kind.match(source, start)
        if literal is None:
            line = source.count("\n", 0, start) + 1
            raise ValueError(f"the {source[start]} on line {line} is never closed")
        self.code += f"{_MARK}{len(self._literals)}{_MARK}"
        self._literals.append(literal[0])
        if literal[0].endswith("${"):
            self._open_braces.append("${")
        return literal.end()

    def _literal_kind(self, opening: str) -> re.Pattern[str] | None:
        match opening:
            case "{":
                self._open_braces.append("{")
                return None
            case "}":
                closed = self._open_braces.pop() if self._open_braces else None
                return _TEMPLATE_TEXT if closed == "${" else None
            case "`":
                return _TEMPLATE_TEXT
            case "/":
                return None if self._follows_value() else _PATTERN
        return _STRING

    def _follows_value(self) -> bool:
        """Then a slash divides. So a regular expression straight after `if (…)` needs brackets around it."""
        ending = self.code.rstrip()[-_LONGEST_KEYWORD:]
        if ending.endswith(_MARK):
            return not self._literals[-1].endswith("${")
        return bool(_VALUE_END.search(ending)) and not _KEYWORD_END.search(ending)
