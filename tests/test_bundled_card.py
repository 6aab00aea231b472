from harmonize.store.bundle import bundled
from harmonize.training.model_card import model_card


def test_the_bundled_card_is_the_generated_one():
    committed = (bundled("weights") / "README.md").read_text(encoding="utf-8")
    assert committed == model_card(bundled("weights")), "run: python -m harmonize.training.model_card weights"
