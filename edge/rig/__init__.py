"""The hardware: a camera in the loop's process, and all the pins in a small one of their own.

`rig.Rig` is what the station sees. It sends `orders` through a link in `pins` to the `keeper`,
which drives the lamps by `signals` and the light by `arm`.
"""
