# The stand-alone platform.
