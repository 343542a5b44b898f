"""A generator's visible watermark. The same reading of the picture's text gives the leads."""

from fzip.examiners.base import Examiner, Finding, Kind, Opinion
from fzip.examiners.text.layout import box_in_footage
from fzip.examiners.text.leads import find_leads
from fzip.examiners.text.lines import TextLine, read_text
from fzip.examiners.text.marks import Mark, find_marks, suspects
from fzip.features.text_frames import MOMENTS, frames_to_read
from fzip.features.video import Feature, VideoFeatures

GENERATOR_MARK = Kind(
    "generator_mark",
    "The picture bears a generator's watermark",
    "a mark added to real footage, a generated inset or a logo of the same name",
    question="generated",
)
STRENGTH = 5.0  # a mark is there or it is not; it ranks below a file's own declaration
STAY_SECONDS = 1.0  # after a lone sighting, at which the mark is sought again


class Marks(Examiner):
    name = "marks"
    version = 1
    looks_for = "a generator's visible watermark"
    kinds = (GENERATOR_MARK,)
    needs = Feature.SAMPLES | Feature.TEXT

    def examine(self, features: VideoFeatures) -> Opinion:
        marks, lines = read_marks(features)
        findings = [_finding(mark, features) for mark in marks]
        info = features.video.info
        return Opinion(findings, leads=find_leads(lines, (info.width, info.height)))


def read_marks(features: VideoFeatures) -> tuple[list[Mark], list[TextLine]]:
    """The marks, and all the text that was read."""
    cache, frames, footage = features.text_cache, features.frames, features.footage
    is_still = len(frames) == 1
    indices = frames_to_read(frames)
    lines = read_text(cache, indices, footage)
    marks = find_marks(lines, is_still=is_still, footage=footage)
    if marks or not (unsettled := suspects(lines, footage)):
        return marks, lines
    # Only a clip that shows a maker's name pays for a second look.
    later = int(frames["time"].searchsorted(unsettled[0].time + STAY_SECONDS))
    row = min(later, len(frames) - 1)
    more = {*frames_to_read(frames, len(MOMENTS)), int(frames["index"][row])} - set(indices)
    lines = sorted(lines + read_text(cache, sorted(more), footage), key=lambda line: line.index)
    return find_marks(lines, is_still=is_still, footage=footage), lines


def _finding(mark: Mark, features: VideoFeatures) -> Finding:
    """It spans the frames in which the mark was read, and its box is that of the first."""
    first, last = mark.sightings[0], mark.sightings[-1]
    start, end = features.frames["index"].searchsorted([first.index, last.index]).tolist()
    surest = max(mark.sightings, key=lambda line: line.confidence)
    return Finding(
        GENERATOR_MARK,
        start,
        end,
        STRENGTH,
        box_in_footage(first.box, features.footage),
        cues={"sightings": len(mark.sightings)},
        detail=f'It is the mark of {mark.maker}, and reads "{surest.text}".',
    )
