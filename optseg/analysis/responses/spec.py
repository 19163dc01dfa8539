"""Options that `score` and `analyse` share."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator

from optseg.core.arguments import split_commas
from optseg.core.spec import InputType, setting


def _split_scale(scale: Any) -> list[str]:
    """Split the option `scale` into its labels: at semicolons if it has any, or else at commas.

    A range such as 1..7 stays whole, since its ends may have decimal commas.
    """
    if isinstance(scale, str):
        if re.fullmatch(r"[-\d, ]+\.\.[-\d, ]+", scale):
            return [scale]
        if ";" in scale:
            return split_commas(scale.split(";"))
    return split_commas(scale)


Scale = Annotated[
    list[str], BeforeValidator(_split_scale), InputType("str | Sequence[str | float]")
]
SCALE_SETTING = setting(
    [], "The lowest and highest rating, or the scale's labels from low to high.", "1..7|A,B,C"
)
MAX_FOCUS_LOST_SETTING = setting(
    None, "Leave out people who went to another window or tab more often than this.", ge=0
)
MISSING_SETTING = setting([], "Codes or labels that mean no answer, such as 8,-99.", "A,B")
