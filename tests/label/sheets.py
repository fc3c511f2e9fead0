"""What the tests of the labelling page put in a data set's files."""

import base64

HEM = '[measures]\nhem = { between = ["hem_left", "hem_right"] }\n'


def sheet(text):
    """The arguments of `import_sheet`."""
    return {"name": "mine.csv", "content": base64.b64encode(text.encode()).decode()}
