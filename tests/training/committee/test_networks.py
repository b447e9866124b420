"""The stored graph computes what the networks do in training."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.nn import functional

from fixtures.known_answers.made_up_tables import part, table_of
from platctl.training.committee import stages
from platctl.training.committee.encoded_table import EncodedTable
from platctl.training.committee.networks import Networks
from platctl.training.committee.part import Views
from platctl.training.onnx.graph import evaluate
from platctl.training.settings import Settings


@pytest.mark.parametrize("design", [stages._sparse, stages._dense, stages._waves])
def test_with_a_text_shut_gates_and_tables_of_two_widths(design):
    random, seeded = np.random.default_rng(0), torch.Generator().manual_seed(0)
    a, b, c, rm, z = random.normal(size=(5, 12))
    inputs = {"a": a, "route": np.arange(12) % 3, "b": b, "c": c}
    table = table_of(inputs, {"Rm": rm, "Z": z}, levels={"route": ("x", "y", "z")})
    bags = np.ones((2, 12), dtype=bool)
    tables = [EncodedTable.of(t, bags) for t in (table, part(table, slice(None), "route"))]
    networks = Networks(replace(design(Settings()), dropout=0), tables, seeded).requires_grad_(
        False
    )
    for weights in networks.parameters():
        weights += 0.2 * torch.randn(weights.shape, generator=seeded)
    networks.gate[..., 1] = networks.gate[0, ..., 0] = 0
    padded = [functional.pad(each.compact, (0, 6 - each.columns)) for each in tables]
    trained = networks(torch.stack(padded).repeat_interleave(2, 0))[0].mT.numpy()

    def stored(encoded):
        own, write = networks.of_table(encoded), encoded.encoding.write
        return evaluate(encoded.table.x, lambda x: {"y": own.write(Views(write(x))).members})["y"]

    assert trained.std(axis=1).min() > 0.05
    np.testing.assert_allclose(np.vstack([stored(each) for each in tables]), trained, atol=1e-3)
