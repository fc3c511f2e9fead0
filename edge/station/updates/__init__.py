"""Taking new models and styles from a paired workstation, while the box goes on inspecting.

A signed bundle comes through the `gate`, or on a USB stick. The `updater` has a child process do
the `vetting`, and switches between garments. The `ledger` makes each switch whole and undoable.
What a workstation pulls leaves as a `parcel`, through the gate or by the `courier`.
"""
