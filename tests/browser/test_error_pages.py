def test_an_unknown_address_gets_a_page_with_a_way_out(page, check_page):
    assert page.goto("/no-such-page/").status == 404
    assert page.get_by_role("link", name="Search the registry").is_visible()
    check_page(page, "not-found")
