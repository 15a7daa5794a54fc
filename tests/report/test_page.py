from base64 import b64decode

from evorules.report.figures import inline_image, new_figure
from evorules.report.page import render_page


def test_text_is_escaped():
    assert "<b>" not in render_page("base.html", "<b>x</b>")


def test_dollar_signs_in_a_plot_stay_text():
    name = r"cost $\nope{ in $"
    figure, (axes,) = new_figure()
    axes.barh([name, "b", name + "2"], [1, 1000, 10], label=name)
    axes.set(title=name, xscale="log")
    axes.legend()
    image = b64decode(inline_image(figure).partition(",")[2]).decode()
    assert image.count(f">{name}") == 4
    assert ">100<" in image
