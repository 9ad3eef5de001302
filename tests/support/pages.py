"""A report's page as its words, tables and charts, without a browser."""

import html
import json
import re


def words(markup):
    bare = re.sub(r"<(script|style).*?</\1>|<[^>]+>", " ", markup, flags=re.DOTALL)
    return " ".join(html.unescape(bare).split())


def answers(path):
    items = re.search(r'<ol class="answers">(.*?)</ol>', path.read_text(), re.DOTALL)[1]
    return [words(item) for item in re.findall(r"<li>(.*?)</li>", items, re.DOTALL)]


def table(path, name):
    """Each row's cells by its heading, without their small print."""
    markup = re.search(f'<table id="{name}">(.*?)</table>', path.read_text(), re.DOTALL)[1]
    rows = re.findall(r'<th scope="row">(.*?)</th>(.*?)</tr>', markup, re.DOTALL)
    return {
        words(heading): [words(cell) for cell in re.findall(r"<td[^>]*>([^<]*)", cells)]
        for heading, cells in rows
    }


def charts(path):
    """The columns of each layer, by the chart's title and the layer's label."""
    figures = re.findall(r"<figcaption><h3>(.*?)</h3>.*?json\">(.*?)<", path.read_text(), re.DOTALL)
    return {
        words(title): {layer["label"]: layer["columns"] for layer in json.loads(drawing)["layers"]}
        for title, drawing in figures
    }
