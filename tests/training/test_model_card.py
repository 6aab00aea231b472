from pathlib import Path

from harmonize.store import checkpoints
from harmonize.training.model_card import model_card, write_model_card


def card_of(**training):
    shipped = checkpoints.load("bundled", "harmony")
    tensors = {name: tensor + 1 for name, tensor in shipped.tensors.items()}
    checkpoints.save(Path(), "harmony", shipped.config, shipped.training | training, tensors)
    return model_card(Path())


def test_a_fine_tune_credits_what_it_started_from_and_claims_no_test_figures():
    card = card_of(data={"own pieces": "abc", "started from": checkpoints.load("bundled", "harmony").id})
    assert all(words in card for words in ("non-commercial", "| own pieces |", "dilemmadata", "CC BY-NC-SA 4.0"))
    assert "docs/accuracy.md" not in card


def test_own_data_gets_no_licence_warning_and_its_names_stay_text():
    card = card_of(data={"own pieces": "abc"}, validation={"<b>a|b\n": {"key": 12.5}})
    assert "non-commercial" not in card
    assert card.splitlines()[card.splitlines().index("| Validation | Figures |") + 2].startswith(r"| \<b\>a\|b")
    assert " | key 12.5 |" in card


def test_a_readme_of_the_users_own_is_left_alone():
    card_of()
    write_model_card(Path())
    card = card_of(seed=77)
    write_model_card(Path())
    assert Path("README.md").read_text(encoding="utf-8") == card
    Path("README.md").write_text("Mine")
    write_model_card(Path())
    assert Path("README.md").read_text() == "Mine"
