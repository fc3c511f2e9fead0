"""The page that workers and supervisors use: `display` words it, and `server` serves it."""
