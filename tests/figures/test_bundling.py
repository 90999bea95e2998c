"""Joining scripts, with no browser."""

import pytest

from linklens.figures import bundling


@pytest.fixture
def joined(tmp_path):
    def join(main, **others):
        for name, source in {"main": main, **others}.items():
            (tmp_path / f"{name}.js").write_text(source, encoding="utf-8")
        return bundling.script(tmp_path / "main.js")

    return join


def test_each_file_comes_once_and_after_what_it_imports(joined):
    script = joined(
        'import {\n  b, // why\n  B,\n} from "./b.js";\nimport a from "./a.js";\nexport default function main() {}\n',
        a="export default function a() {}\n",
        b="import a from './a.js';\nexport const b = a();\nexport class B {}\n",
        unused="const unused = 1;\n",
    )
    assert script == "function a(){}\nconst b=a();\nclass B{}\nexport default function main(){}"


def test_comments_and_indents_are_left_out(joined):
    source = """// It's a `note`.
/** @import { A } from "./a.d.ts" */
/**
 * @param {number} a
 */
function half(a) {
  return /** @type {number} */ (a) / 2; // or a / "2"
}
"""
    assert joined(source) == "function half(a){\nreturn (a) / 2;\n}"


@pytest.mark.parametrize(
    "code",
    [
        'f("http://host, /* no comment */",\'"//\',"\\"//");',
        'f(`first\n  // kept\n\nimport { a } from "./a.js";\nexport const b = 1;\n  /* too */`);',
        "f(`a ${g({b:`  // ${c} \\` $ /* `})}\n  // ${/[/`]/.source} d`);",
        'f(/\\/\\/", /,/[/*]/g,(a)=> /`/);',
        "function f(){return /'  \\/*/;}",
        *(f'f({value} / 2,"/, ");' for value in ("margin", "a[0]", "g()", "a++", "a.in", "`4`")),
        "f({import:1,export:2}.export);",
    ],
)
def test_literals_stay_as_they_are(joined, code):
    assert joined(f"  {code} // gone\n") == code


def test_a_name_may_recur_below_the_top_level(joined):
    inner = "function f(){\nconst a=1,[b]=[];\nfunction g(){}\n}"
    script = joined(f'import {{ a }} from "./a.js";\n{inner}', a="export const a = f(1, 2);\nfunction g() {}")
    assert script.endswith(inner)


@pytest.mark.parametrize(
    ("main", "other", "said"),
    [
        ('import { a } from "./a.js";\nlet b;', "export const a = 1;\nasync function b() {}", "main.js and a.js.* `b`"),
        ('import { b } from "./a.js";', "export const a = 1;", "main.js imports `b`, which a.js does not"),
        ('import b from "./a.js";', "export default function a() {}", "main.js imports `b`"),
        ('import { a } from "./a.js";\nexport let b;', 'import { b } from "./main.js";\nexport let a;', "each other"),
        ('import { a as b } from "./a.js";', "", "main.js: cannot join `import { a as b }"),
        ('import * as a from "./a.js";', "", "cannot join `import"),
        ('await import("./a.js");', "", "cannot join `import"),
        ("const a = 1;\nexport { a };", "", "cannot join `export"),
        ('import { a } from "a.js";', "export let a;", "a.js, which is not the relative path"),
        ('import { a } from "./lost.js";', "", "lost.js, which is not"),
        ("const [a, b] = [1, 2];", "", "one plain name"),
        ("const a = 1,\n  b = 2;", "", "one plain name"),
        ("f();\nf(`open);", "", "main.js: the ` on line 2 is never closed"),
        ("/* open / f();", "", "line 1 is never closed"),
    ],
)
def test_what_cannot_be_joined_is_refused(joined, main, other, said):
    with pytest.raises(bundling.CannotJoin, match=said):
        joined(main, a=other)


def test_every_shipped_script_can_be_joined():
    scripts = list(bundling.ASSETS.parents[1].glob("*/assets/*.js"))
    assert {path.parents[1].name for path in scripts} == {"figures", "dashboard", "publishing"}
    for path in scripts:
        assert "/**" not in bundling.script(path)


def test_a_style_sheet_loses_its_comments_but_not_its_strings(tmp_path):
    (tmp_path / "a.css").write_text('/* It\'s\n   long. */\na::after {\n  content: "/* */"; /* why */\n}\n')
    assert bundling.style(tmp_path / "a.css") == 'a::after {\ncontent: "/* */";\n}'
