from sycl_widgets.presentation import html_bars, text_bars


def chart(*values):
    bars = [{"label": f"<{value}>", "value": value, "text": f"{value} s"} for value in values]
    return {"title": "Time", "note": "shorter is better", "bars": bars}


def test_bars_are_in_proportion():
    heading, *lines = text_bars(chart(10, 5, 0)).splitlines()
    assert heading == "Time (shorter is better)"
    assert [line.count("█") for line in lines] == [30, 15, 0]
    html = html_bars(chart(10, 5))
    assert "width:100.00%" in html and "width:50.00%" in html
    assert "&lt;10&gt;" in html


def test_charts_with_nothing_to_scale_by():
    assert text_bars(chart()) == "Time (shorter is better)"
    assert "width:0.00%" in html_bars(chart(0))
