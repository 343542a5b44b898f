"""Ask each examiner for its opinion, on two threads.

The motion is for one thread only. So the examiners that read none work aside, on the other.
"""

import time
from concurrent.futures import Future, ThreadPoolExecutor

from fzip.answers.evidence import consult
from fzip.answers.judge import NO_CALIBRATION
from fzip.common.blas import one_blas_thread
from fzip.common.progress import Monitor
from fzip.examiners.base import Examiner, Opinion
from fzip.examiners.registry import EXAMINERS
from fzip.features.video import Feature, VideoFeatures
from fzip.plan import Plan

OUT_OF_TIME = "the deadline came first"


@one_blas_thread()
def gather_opinions(
    features: VideoFeatures, plan: Plan, monitor: Monitor, deadline: float
) -> dict[str, Opinion]:
    """By name, in the plan's order. None begins after `deadline`, a `time.monotonic()`."""
    if plan.standard is None:
        return {examiner.name: Opinion(skipped=NO_CALIBRATION) for examiner in plan.examiners}

    def ask(examiner: Examiner) -> Opinion:
        if examiner.needs and time.monotonic() > deadline:
            return Opinion(skipped=OUT_OF_TIME)
        return consult(examiner, features, monitor)

    own = [examiner for examiner in plan.examiners if type(examiner) in EXAMINERS]
    aside = [examiner for examiner in own if _can_work_aside(examiner, features)]
    pending: dict[str, Future[Opinion]] = {}
    thread = ThreadPoolExecutor(1, "fzip-examine")
    try:
        for examiner in aside:
            if Feature.SAMPLES in examiner.needs:
                _ = features.samples  # choosing them reads the motion
            pending[examiner.name] = thread.submit(ask, examiner)
        opinions = {examiner.name: ask(examiner) for examiner in own if examiner not in aside}
        # This thread then takes over what the other has not begun, but for the text, read once.
        for examiner in reversed(aside):
            if Feature.TEXT not in examiner.needs and pending[examiner.name].cancel():
                del pending[examiner.name]
                opinions[examiner.name] = ask(examiner)
        opinions |= {name: future.result() for name, future in pending.items()}
    finally:
        thread.shutdown(cancel_futures=True)
    # Another package's examiner is not known to be safe beside a thread, so it comes last.
    return {each.name: opinions.get(each.name) or ask(each) for each in plan.examiners}


def _can_work_aside(examiner: Examiner, features: VideoFeatures) -> bool:
    if Feature.MODELS in examiner.needs and features.models.device.type == "mps":
        return False  # PyTorch cannot use Apple's GPU from two threads
    return bool(examiner.needs) and Feature.THUMBNAILS not in examiner.needs
