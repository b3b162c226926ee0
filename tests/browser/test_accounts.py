from tests import factories
from tests.factories import PASSWORD, in_days


def test_a_newcomer_signs_up_makes_a_token_and_closes_the_account(page, check_page):
    page.goto("/dashboard/")
    check_page(page, "sign-in")
    page.get_by_role("link", name="Create an account").click()
    page.get_by_role("button", name="Create my account").click()
    check_page(page, "sign-up-errors")
    page.get_by_label("Full name").fill("New researcher")
    page.get_by_label("E-mail address").fill("new@example.org")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Create my account").click()
    check_page(page, "dashboard-empty")

    page.get_by_role("link", name="API tokens").click()
    page.get_by_label("Name", exact=True).fill("Nightly pipeline")
    page.get_by_label("Read only").check()
    page.get_by_role("button", name="Make the token").click()
    assert page.locator("#new-token").inner_text().startswith("bfh_")
    check_page(page, "tokens")

    for tab in ("E-mail", "Password", "Two-factor"):
        page.get_by_role("link", name=tab, exact=True).click()
        check_page(page, tab.lower())
    page.get_by_role("link", name="Activate").click()
    check_page(page, "two-factor-activate")

    page.get_by_role("link", name="Profile").click()
    check_page(page, "profile")
    page.get_by_role("link", name="close your account").click()
    check_page(page, "close")
    page.get_by_label("type your e-mail address").fill("new@example.org")
    page.get_by_role("button", name="Close my account").click()
    assert "Your account is closed" in page.get_by_role("main").inner_text()


def test_a_full_dashboard_is_accessible(open_page, check_page):
    owner = factories.person("owner")
    factories.sealed(owner, title="Aspirin after stroke", start_date="2020-01", primary_completion_date="2021-01")
    factories.sealed(owner, title="A very long title " * 12, embargo_until=in_days(90))
    factories.draft(owner)
    page = open_page(owner.user)
    page.goto("/dashboard/")
    check_page(page, "dashboard")


def test_the_api_reference_loads_under_its_content_security_policy(page):
    page.goto("/api/v1/docs/")
    page.get_by_text("Seal a trial").click()
    page.get_by_role("button", name="Try it out").wait_for()
