from axe_playwright_python.sync_playwright import Axe

_WCAG = {
    "runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"],
    "resultTypes": ["violations"],
}
_BROKEN_PICTURES = """async () => {
    const shown = [...document.images].filter((image) => image.loading !== "lazy");
    const broken = shown.map((image) => image.decode().then(() => 0, () => image.src));
    return (await Promise.all(broken)).filter(Boolean);
}"""


def faults(page):
    """With every disclosure open: WCAG 2.2 AA violations, broken pictures, sideways scrolling."""
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    violations = Axe().run(page, options=_WCAG).response["violations"]
    found = [f"{each['id']}: {each['nodes'][0]['html'][:150]}" for each in violations]
    too_wide = page.evaluate("document.documentElement.scrollWidth > innerWidth")
    return found + page.evaluate(_BROKEN_PICTURES) + ["too wide"] * too_wide
