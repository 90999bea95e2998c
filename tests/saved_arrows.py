"""Saving the arrow view as a figure, and looking at that."""

import itertools

# A click on a link with `download` is all that saving does, and this keeps what it would save.
CATCH_DOWNLOADS = "HTMLAnchorElement.prototype.click = function () { window.savedAs = this.href; }"
BOXES = """(selector) => [...document.querySelectorAll(selector)].map((node) => {
  const { left, top, right, bottom } = node.getBoundingClientRect();
  return [left, top, right, bottom, node.textContent];
})"""


def save(page, stretch):
    page.evaluate(f"window.savedAs = null; {CATCH_DOWNLOADS}; 0")
    page.get_by_label("Stretch to save").select_option(label=stretch)
    page.get_by_role("button", name="SVG").click()
    page.wait_for_function("window.savedAs")
    return page.evaluate("decodeURIComponent(savedAs.slice(savedAs.indexOf(',') + 1))")


def assert_nothing_overlaps(page, figure):
    page.set_content(f"<body style='margin:0'>{figure}")
    (frame,) = page.evaluate(BOXES, "svg")
    texts = page.evaluate(BOXES, "text")
    heads = page.evaluate(BOXES, ".arrows path:last-child")
    strokes = page.evaluate(BOXES, ".arrows path, .labels path")
    for box in texts + strokes:
        assert frame[0] <= box[0] and box[2] <= frame[2] and frame[1] <= box[1] and box[3] <= frame[3], box
    small_print = page.evaluate(BOXES, ".labels text")
    for one, other in [*itertools.combinations(texts, 2), *itertools.product(heads, small_print)]:
        across, down = (min(one[n + 2], other[n + 2]) - max(one[n], other[n]) for n in (0, 1))
        assert min(across, down) < 2.5, (one, other)
    assert max(box[3] for box in strokes) < page.evaluate(BOXES, ".legend")[0][1]
