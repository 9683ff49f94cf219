"""The first screen's offers on a made-up table that has ids, marks, two spellings and a total."""


def test_each_offer_mends_its_problem_and_undoes(start, tmp_path):
    rows = [
        (k, ["Male", "male", "Male", "Female"][k % 4], "x" * (k % 3 == 0), k * k % 23, k * 7 % 31) for k in range(24)
    ]
    lines = [f"{k + 1},{sex},{sale},{k * 5 % 13},{a},{b},{a + b}" for k, sex, sale, a, b in rows]
    (path := tmp_path / "visits.csv").write_text("\n".join(["No.,sex,sale,heat,members,guests,visits", *lines]))
    user = start(path)
    document = user.window.document
    assert "“visits” is simply the sum of “members”, “guests”" in user.notices()
    document.set_model(document.spec.adding(document.table.named("sex").id))
    user.wait()
    for label in ("Merge them", "Use it, with blank as no", "Leave them all out"):
        pager = user.window.model.notices
        offers = [[remedy.label for problem in page for remedy in problem.remedies] for page in pager.pages]
        for _page in range(next(page for page, labels in enumerate(offers) if label in labels)):
            user.click(pager.next)
        user.press_button(label)
        user.wait()
    assert [document.table.column(k).name for k in document.spec.feature_columns] == ["heat", "sex", "sale"]
    assert document.table.named("sex").levels[1] == ("Female", "Male")
    assert document.table.named("sale").values[:4].tolist() == [1, 0, 0, 1]
    for _step in range(3):
        user.trigger("undo")
    assert (document.table.named("sale").text(0), document.table.named("sex").text(1)) == ("x", "male")
