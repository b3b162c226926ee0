from collections.abc import Iterable

from django import template
from django.utils.html import format_html, format_html_join

register = template.Library()


@register.filter
def as_facts(facts: Iterable[tuple[str, str]]) -> str:
    """Labels and their texts. A template's own loop is too slow for all the fields of a thousand hypotheses."""
    rows = format_html_join("", '<div><dt>{}</dt><dd class="typed" dir="auto">{}</dd></div>', facts)
    return format_html('<dl class="facts">{}</dl>', rows)
