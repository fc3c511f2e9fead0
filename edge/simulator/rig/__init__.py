"""A rig with no hardware, under the real drivers.

The `world` holds what is true. `pins` are gpiozero's mocks, wired to a modelled arm, and
`picamera2` stands in for that library with frames from the `renderer`. `line` cuts garments of
known size, and a `worker` lays them and reads the lamps.
"""
