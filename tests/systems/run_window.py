"""Run an optseg command, and print a line for each screen that is ready for an answer.

The line ends with the darkest and the lightest pixel in the middle of the screen. They are read
from OpenGL, because under Wine what PsychoPy draws does not reach a virtual display.
"""

import logging

from psychopy import visual

from optseg.cli import main

greys = [0, 0]


def flip_and_look(window, flip=visual.Window.flip):
    middle = window._getFrame(rect=[-0.2, 0.2, 0.2, -0.2], buffer="back")
    greys[:] = middle.convert("L").getextrema()
    return flip(window)


class Printer(logging.Handler):
    def emit(self, record):
        print(*record.getMessage().split()[:2], *greys)


if __name__ == "__main__":
    visual.Window.flip = flip_and_look
    logging.getLogger("optseg.window").addHandler(Printer())
    logging.getLogger("optseg.window").setLevel(logging.DEBUG)
    main()
