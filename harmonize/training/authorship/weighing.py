"""How often each example is drawn in fitting the classifier."""

import numpy as np

from harmonize.training.authorship.dataset import Origin
from harmonize.training.authorship.examples import Examples

# A source counts as the root of its size, up to this many pieces.
_FULL_SOURCE = 300
# A style's real generators, or its scripts, get their whole share once their weights add up to this.
_ENOUGH = 15
_CHORD_LOOP_SHARE, _STEM_WEIGHT = 0.2, 0.5
# In learning to recognise generators: their own share, and that of the human sources that are most like them.
_RECOGNISED_SHARE, _LOOKALIKE_SHARE = 0.3, 0.35
_FULL_GENERATOR = 500


def balanced_weights(examples: Examples, among: np.ndarray, home_made_share: float, script_share: float) -> np.ndarray:
    """Each style weighs the same, half human and half generated, so that style predicts nothing."""
    weights = np.zeros(len(among))
    for style in np.unique(examples.style):
        own = among & (examples.style == style)
        generated = ~(examples.human | examples.scripted | examples.imitation | examples.anyones)
        sides = [own & side for side in (examples.human, generated, examples.scripted, examples.imitation)]
        for side in sides:
            _, source, sizes = np.unique(examples.source[side], return_inverse=True, return_counts=True)
            weights[side] = (np.minimum(sizes, _FULL_SOURCE) ** 0.5 / sizes)[source]
        human, real, scripted, imitated = (min(weights[side].sum() / _ENOUGH, 1) for side in sides)
        scripted *= script_share
        real *= 1 - home_made_share - scripted
        against = np.array([real, scripted, (1 - real - scripted) * (imitated > 0)])
        # A style with few people's pieces would only teach those pieces.
        importance = np.sqrt(human) * against.any()
        for side, share in zip(sides, [1, *against / max(against.sum(), 1e-12)], strict=True):
            weights[side] *= importance * share / max(weights[side].sum(), 1e-12)
    weights[examples.origin == Origin.STEM] *= _STEM_WEIGHT
    loops = among & examples.anyones
    weights[loops] = _CHORD_LOOP_SHARE * weights.sum() / max(loops.sum(), 1)
    return weights / weights.sum()


def recognition_weights(
    examples: Examples, among: np.ndarray, balanced: np.ndarray, lookalikes: dict[str, str]
) -> tuple[np.ndarray, np.ndarray]:
    """Each example's weight and class: 0 for people, one for the scripts, and one for each lookalike's generators.

    `lookalikes` gives generators their human sources. Without its own, a generator is left out: all that could be
    learned of it is its style.
    """
    weights, classes = np.zeros(len(among)), np.zeros(len(among), np.int64)
    pairs = [(examples.scripted, examples.people & np.isin(examples.style, examples.style[examples.scripted]))]
    for name in sorted(set(lookalikes.values())):
        sources = [source for source, lookalike in lookalikes.items() if lookalike == name]
        pairs.append(
            (examples.generated & np.isin(examples.source, sources), examples.people & (examples.source == name))
        )
    for generated, people in (among & pair for pair in np.array(pairs)):
        if people.any() and generated.any():
            importance = min(generated.sum(), _FULL_GENERATOR) ** 0.5
            weights[generated] = importance * _RECOGNISED_SHARE / generated.sum()
            weights[people] += importance * _LOOKALIKE_SHARE / people.sum()
            classes[generated] = classes.max() + 1
    paired, others = _RECOGNISED_SHARE + _LOOKALIKE_SHARE, balanced * (examples.human | examples.anyones)
    weights = paired * weights / max(weights.sum(), 1e-12) + (1 - paired) * others / others.sum()
    return weights / weights.sum(), classes
