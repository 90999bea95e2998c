import re
import xml.dom.minidom

from playwright.sync_api import expect

from answers import in_view
from browsing import SMALL, WINDOWS, address, choose, environment, saved, settle, sidebar
from linklens import settings
from linklens.benchmark.browser import dashboard, serving
from linklens.coreference.anaphors import is_anaphor, is_right
from linklens.coreference.slices import word_distances
from linklens.store.links import Detail
from linklens.store.runs import list_runs
from linklens.studies.heads.linking import load_links
from linklens.studies.heads.systems import links_of
from linklens.studies.texts import passages_of

STORY = f"/passage?{SMALL}&corpus=samples&passage=the_ferry_ledger"


def stored_links(head):
    run = next(run for run in list_runs() if (run.model.name, run.corpus) == (settings.SMALL_MODEL, "samples"))
    passage = passages_of(run)[run.passage_index("the_ferry_ledger")]
    return passage, load_links(run, passage, [head], Detail.FIRST_CHOICES).candidates[0, :, 0]


def test_a_deep_link_into_a_new_server(page):
    page.goto(f"{STORY}&head=15.7&mention=90")
    passage, links = stored_links((15, 7))
    selected = page.locator('[aria-pressed="true"][data-mention]')
    expect(selected).to_have_attribute("data-mention", "90")
    expect(selected).to_be_in_viewport()
    expect(page.locator(f'.front [data-link="90-{links[90]}"]')).to_be_attached()
    assert page.locator(".prose").text_content() == passage.text


def test_mentions_filters_and_keys_work_with_the_server_gone(page):
    page.goto(f"{STORY}&head=17.0")
    passage, links = stored_links((17, 0))
    expect(page.locator("[data-link]").first).to_be_attached()
    page.context.set_offline(True)
    page.locator('[data-mention="8"]').click()
    assert page.locator(".antecedent").get_attribute("data-mention") == str(links[8])
    assert "Runners-up" in page.locator(".inspector").inner_text() and address(page)["mention"] == "8"
    page.keyboard.press("ArrowRight")
    assert page.locator('[aria-pressed="true"][data-mention]').get_attribute("data-mention") == "9"
    page.keyboard.press("Escape")
    page.get_by_label("Errors only").check()
    seen, wrong = set(), []
    for mention, entity in enumerate(passage.entities):
        wrong += [f"{mention}-{links[mention]}"] * bool(entity in seen and passage.entities[links[mention]] != entity)
        seen.add(entity)
    assert sorted(link.get_attribute("data-link") for link in page.locator("[data-link]").all()) == sorted(wrong)
    page.get_by_role("button", name="Next error").click()
    assert address(page)["mention"] == wrong[0].split("-")[0]


def test_the_readers_place_survives_a_new_head_and_arrows_follow_a_resize(page):
    page.goto(f"{STORY}&head=17.0&mention=100")
    expect(page.locator('[data-mention="100"]')).to_be_in_viewport()
    place = page.locator(".scroller").evaluate("node => node.scrollTop")
    choose(page, "Head", "L15 H7")
    expect(page.locator(".inspector")).to_contain_text("L15 H7 links to")
    assert page.locator(".scroller").evaluate("node => node.scrollTop") == place > 0
    expect(page).to_have_url(re.compile("(?=.*mention=100)(?=.*head=15.7)"))
    xml.dom.minidom.parseString(saved(page, page.get_by_role("button", name="SVG")))
    page.set_viewport_size({"width": 700, "height": 900})
    page.wait_for_timeout(1000)
    tip, target = page.locator(".front .head").bounding_box(), page.locator(".antecedent").bounding_box()
    assert (
        target["x"] - 15 < tip["x"] < target["x"] + target["width"]
        and abs(tip["y"] - target["y"]) < target["height"] + 8
    )


def test_back_returns_to_the_mention_that_was_selected(page):
    page.goto(f"{STORY}&head=17.0")
    page.locator('[data-mention="8"]').click()
    selected = page.locator('[aria-pressed="true"][data-mention]')
    page.get_by_role("combobox", name="Passage").first.click()
    page.get_by_role("option").filter(has_not_text="The Ferry Ledger").first.click()
    expect(selected).to_have_count(0)
    page.go_back()
    expect(page.locator(".prose")).to_contain_text(stored_links((17, 0))[0].text[:40])
    expect(selected).to_have_attribute("data-mention", "8")


def test_ten_browsers_keep_their_own_heads(page, browser, server):
    pages = [page.context.new_page() for _ in range(10)]
    for number, other in enumerate(pages):
        other.goto(f"{STORY}&head={number}.1", wait_until="commit")
    expect(pages[0].locator(".inspector")).to_contain_text("L0 H1")
    choose(pages[0], "Head", "L17 H0")
    for other, label in zip(pages, ["L17 H0", *(f"L{number} H1" for number in range(1, 10))], strict=True):
        expect(other.locator(".inspector")).to_contain_text(label)


def test_the_address_the_list_and_the_exports_follow_the_map(page):
    page.goto(f"{STORY}&head=17.0&mention=100")
    expect(page.locator("[data-example]").first).to_be_attached()
    place = page.locator(".scroller").evaluate("node => node.scrollTop")
    page.locator('[data-head="2.4"]').click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Every link (CSV)").click()
    assert download.value.suggested_filename == "links-2.4.csv" and b"L2 H4;" in download.value.path().read_bytes()
    expect(page.get_by_role("combobox", name="Head", exact=True)).to_have_value(re.compile("^L2 H4 "))
    expect(page.locator(".inspector")).to_contain_text("Runners-up")
    assert (address(page)["head"], address(page)["mention"]) == ("2.4", "100")
    assert page.locator(".scroller").evaluate("node => node.scrollTop") == place > 0
    assert b"L2 H4</h1>" in saved(page, page.get_by_role("button", name="clickable page"))
    page.go_back()
    expect(page.locator(".inspector")).to_contain_text("L17 H0 links to")
    expect(page.get_by_role("combobox", name="Head", exact=True)).to_have_value(re.compile("^L17 H0 "))


def test_the_map_needs_no_server(page):
    page.route_web_socket(re.compile("stream"), lambda socket: sockets.append(socket.connect_to_server()))
    sockets = []
    page.goto(f"{STORY}&head=17.0&mention=100")
    expect(page.locator("[data-example]").first).to_be_attached()
    sockets[0].on_message(lambda _unanswered: None)
    page.locator('[data-head="3.4"]').click()
    page.wait_for_timeout(600)
    page.keyboard.press("ArrowRight")
    assert page.locator(f'.front [data-link="100-{stored_links((4, 4))[1][100]}"]').count() == 1
    assert address(page)["head"] == "4.4" and "L4 H4 links to" in page.locator(".inspector").inner_text()


def test_a_late_answer_does_not_undo_a_later_pick(page):
    page.goto(f"{STORY}&head=17.0")
    page.locator('[data-head="0.4"]').click()
    for layer in range(1, 9):
        page.wait_for_timeout(330)  # just long enough for the server to be asked
        assert page.locator('[data-head][aria-selected="true"]').get_attribute("data-head") == f"{layer - 1}.4"
        page.keyboard.press("ArrowRight")
    expect(page.get_by_text("Telling examples of L8 H4")).to_be_attached()
    page.keyboard.press("ArrowRight", delay=310)
    page.keyboard.press("ArrowLeft")  # back to the server's head, while it is answering for the other
    page.wait_for_timeout(2000)
    expect(page.get_by_text("Telling examples of L8 H4")).to_be_attached()
    expect(page.locator('[data-head][aria-selected="true"]')).to_have_attribute("data-head", "8.4")
    expect(page.locator("body")).not_to_have_class("ll-head-pending")
    assert (address(page)["head"], address(page)["passage"]) == ("8.4", "the_ferry_ledger")


def test_every_kind_of_example_opens_in_place(page):
    page.goto(f"{STORY}&head=17.0&errors=1")
    page.get_by_label("Search the passages").fill("Marit Oller")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Passage (1 found)")).to_be_visible()
    selected = page.locator('[aria-pressed="true"][data-mention]')
    for kind, verdict in enumerate(("wrong", "right", "right")):
        for example in page.locator(".examples section").nth(kind).locator("a").all()[:2]:
            example.click()
            expect(selected).to_have_attribute("data-mention", example.get_attribute("data-example"))
            expect(selected).to_have_text(example.locator(".context b").inner_text())
            expect(selected).to_be_in_viewport()
            expect(page.locator(f".front [data-link].{verdict}")).to_have_count(1)


def test_passages_are_named_and_sorted_by_how_the_head_does(page):
    def shares():
        page.get_by_role("combobox", name="Passage", exact=True).click()
        options = page.get_by_role("option").filter(has_text="right ·")
        expect(options).to_have_count(3)
        labels = options.all_inner_texts()
        assert any(label.startswith("The Ferry Ledger · ") for label in labels)
        return [int(right) / int(of) for label in labels for right, of in re.findall(r"(\d+)/(\d+) right", label)]

    page.goto(f"{STORY}&head=17.0")
    best_first = shares()
    page.goto(f"{STORY}&head=17.0&order=worst")
    assert shares() == best_first[::-1] == sorted(best_first)


def test_the_answer_and_the_whole_view_fit_the_window_and_follow_the_slice_and_the_map(page):
    page.set_viewport_size(WINDOWS[0])
    page.goto(f"/passage?{SMALL}&versus=3.4")  # with the note that a sample story stands in
    answer = page.locator("[data-answer]")
    page.get_by_label("Slice").select_option("pronoun")
    page.locator('[data-head="2.4"]').click()
    expect(answer).to_contain_text(re.compile(r"L2 H4 picks .* of \d+ pronouns, L3 H4 for"))
    page.keyboard.press("n")
    for part in (answer, page.locator(".arrow-view"), page.locator(".answers")):
        in_view(part)
    example = page.locator("[data-example]").first
    mention = example.get_attribute("data-example")
    example.click()
    page.wait_for_url(lambda _: address(page).get("mention") == mention)
    assert address(page)["slice"] == "pronoun"


def test_the_sidebar_carries_the_slice_away_and_back(page):
    page.goto(STORY)
    page.get_by_label("Slice").select_option("name")
    sidebar(page, "Which heads link?")
    expect(page.get_by_role("combobox", name="Anaphors")).to_have_value("Names")
    choose(page, "Anaphors", "Pronouns")
    settle(page)
    sidebar(page, "How is a passage linked?")
    expect(page.get_by_label("Slice")).to_have_value("pronoun")
    expect(page.locator("[data-answer]")).to_contain_text("pronouns")
    assert address(page)["slice"] == "pronoun"


def test_n_passes_over_passages_with_no_error_under_a_filter_typed_just_now(page):
    run = next(run for run in list_runs() if (run.model.name, run.corpus) == (settings.SMALL_MODEL, "samples"))

    def longest_error(passage, head):
        links = links_of(run, head, passage)[0]
        return word_distances(passage, links)[is_anaphor(passage) & ~is_right(passage, links)].max()

    longest = {head: [longest_error(one, head) for one in passages_of(run)] for head in run.ranked_heads[:40]}
    head = next(head for head, (*earlier, last) in longest.items() if last > max(earlier))
    page.goto(f"/passage?{SMALL}&corpus=samples&order=corpus&head={head}&passage={run.ids[0]}")
    page.get_by_text("More", exact=True).click()
    page.get_by_label("Minimum distance").fill(str(longest[head][2]))
    page.keyboard.press("n")
    expect(page.get_by_role("button", name="Next error · 1 of")).to_be_visible()
    assert address(page)["passage"] == run.ids[2]


def test_the_address_names_the_awaited_passage_once_its_corpus_is_there(page, corpora, tmp_path):
    wanted = "1023_bleak_house_brat"
    with serving(dashboard, environment(tmp_path)) as url:
        page.goto(f"{url}/passage?corpus=litbank&slice=pronoun&passage={wanted}")
        page.wait_for_url(lambda _: "awaited" in address(page))
        (tmp_path / "data").symlink_to(corpora)
        page.get_by_role("button", name="Download litbank").click()
        expect(page.locator(".prose")).to_contain_text("Chancery")
        settle(page)
        assert (address(page)["passage"], address(page).get("awaited")) == (wanted, None)
