"""What the report relies on in the transcriptions of the two core sources."""

import pytest

from bounds import book

APPENDIX = ["volume", "covering", "uniform_convergence", "spherical_cap", "clutter", "additive_noise"]


@pytest.mark.parametrize("name", [*APPENDIX, "connection_radius", "sample_size"])
def test_every_false_step_is_explained_and_corrected(name):
    claims = book(name).claims
    false = [claim for claim in claims if claim.expected and claim.tags["kind"] != "probe"]
    assert {claim.label for claim in false} == {claim.tags.get("corrects") for claim in claims} - {None}
    assert all({"note", "survives"} <= claim.tags.keys() for claim in false)
    assert all((claim.tags["kind"] == "corrected") == ("corrects" in claim.tags) for claim in claims)
    assert len({claim.label for claim in claims}) == len(claims)
