import numpy as np
import pytest
import torch

from harmonize.harmony.frames import Row
from harmonize.harmony.model import HarmonyTransformer
from harmonize.harmony.vocabulary import UNKNOWN
from harmonize.training.harmony.losses import HarmonyLoss, Lesson, LossSettings
from harmonize.training.harmony.teacher import Teacher, Teaching
from tests.harmony.test_network import HEIGHT, SHARED


@pytest.fixture
def student():
    torch.manual_seed(0)
    return HarmonyTransformer(SHARED)


def test_only_the_student_and_only_taught_styles_get_holes(student):
    frames = torch.ones(2, HEIGHT, 32)
    teacher = Teacher(student, Teaching(["band"], ramp_steps=4, hidden_pitches=0.5, hidden_features=0, holed=1))
    seen, lesson = teacher.prepare(frames, ["pop", "band"])
    assert seen.flatten(1).all(1).tolist() == [True, False]
    assert seen.unflatten(1, (12, -1))[:, :, Row.GIVEN_MAJOR].all()
    assert (lesson.rows.tolist(), lesson.share) == ([1], pytest.approx(0.15))
    assert torch.allclose(lesson.logits.chord, student(frames[1:]).chord, atol=1e-5)
    assert teacher.prepare(frames, ["pop", "pop"])[1] is None


def test_some_taught_windows_stay_exactly_as_analysis_would_see_them(student):
    teacher = Teacher(student, Teaching(["band"], holed=0.5))
    seen, _ = teacher.prepare(torch.ones(40, HEIGHT, 32), ["band"] * 40)
    assert 10 < (seen == 1).flatten(1).all(1).sum() < 30


def test_the_teacher_trails_the_student(student):
    teacher = Teacher(student, Teaching(["band"], averaged_steps=10))
    teacher.steps += 100
    student.chord_head.bias.data += 1
    teacher.prepare(torch.ones(1), ["pop"])
    assert teacher.average.chord_head.bias.numpy() == pytest.approx(0.1)


def test_agreeing_with_the_teacher_takes_its_share_off_the_gradient(student):
    logits = student(torch.rand(2, HEIGHT, 32))
    labels = [torch.zeros(2, length, dtype=torch.int64) for length in (32, 16, 16, 16, 16)] + [torch.ones(2)]
    loss = HarmonyLoss(LossSettings(), np.ones(SHARED.chord_classes), torch.device("cpu"))
    lesson = Lesson(torch.tensor([1]), logits._make(part[1:].detach() for part in logits), 0.75)
    plain, taught = (torch.autograd.grad(loss(logits, labels, 0, given), logits.chord)[0] for given in (None, lesson))
    assert torch.allclose(taught, plain * torch.tensor([[[1]], [[0.25]]]), atol=1e-6)


def test_the_teacher_speaks_where_there_is_no_label(student):
    logits = student(torch.rand(2, HEIGHT, 32))
    labels = [torch.full((2, length), UNKNOWN) for length in (32, 16, 16, 16, 16)] + [torch.ones(2)]
    loss = HarmonyLoss(LossSettings(tones_weight=1), np.ones(SHARED.chord_classes), torch.device("cpu"))
    lesson = Lesson(torch.tensor([1]), logits._make(part[:1].detach() for part in logits), 0.75)
    gradients = torch.autograd.grad(loss(logits, labels, 0, lesson), [logits.chord, logits.key, logits.tones])
    assert [gradient.flatten(1).any(1).tolist() for gradient in gradients] == [[False, True]] * 3
