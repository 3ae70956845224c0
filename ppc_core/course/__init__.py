"""A lecturer's folder of data, lessons and a demo, in the formats of the bundled ones. Nothing in it is run."""
