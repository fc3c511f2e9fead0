"""The box at work. docs/box-design.md shows how the parts fit.

`loop.Loop` watches the `table`, lets the `cycle` say when to fire, has the `inspector` look,
and writes the `records` before it lights a lamp. People act on it through `desk`, `office` and
`set_up`, which the `screen` serves.
"""
