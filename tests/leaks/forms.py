"""What a browser would send from each form of a page, if nothing in it were touched."""

from html.parser import HTMLParser


class _Forms(HTMLParser):
    def __init__(self, pressed):
        super().__init__()
        self.pressed = pressed
        self.forms, self.names, self.values, self.open = [], set(), {}, None

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name = given.get("name")
        if tag == "form":
            self.names, self.values = set(), {}
            if given.get("method") == "post":
                self.forms.append((self.names, self.values))
        self.names.add(name)
        if tag in ("select", "textarea"):
            self.open = tag, name
        elif tag == "option" and ("selected" in given or self.open[1] not in self.values):
            self.values[self.open[1]] = given["value"]
        elif tag == "button" and name in self.pressed:
            self.values[name] = given.get("value", "")
        elif tag == "input" and name and ("checked" in given or given.get("type") not in ("radio", "checkbox", "file")):
            self.values[name] = given.get("value", "on" * ("checked" in given))

    def handle_data(self, data):
        if self.open and self.open[0] == "textarea":
            self.values[self.open[1]] = data.removeprefix("\n")

    def handle_endtag(self, tag):
        if tag in ("select", "textarea"):
            self.open = None


def untouched(page, names):
    """The values in the form that has the most of these fields, and of its buttons those that are named."""
    parser = _Forms(names)
    parser.feed(page[page.find("<form") : page.rfind("</form>")])
    return max(parser.forms, key=lambda form: len(form[0] & set(names)), default=((), {}))[1]
