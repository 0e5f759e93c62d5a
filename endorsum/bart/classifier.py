"""RoBERTa's head for labelling a pair of texts."""

from collections.abc import Sequence

from torch import Tensor, nn

from endorsum.bart.layers import Encoder
from endorsum.bart.packing import Packing


class Classifier(nn.Module):
    def __init__(self, encoder: Encoder, labels: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.dense = nn.Linear(encoder.shape.width, encoder.shape.width)
        self.out = nn.Linear(encoder.shape.width, labels)

    def forward(self, sequences: Sequence[Sequence[int]]) -> Tensor:
        """Each sequence's probabilities, read from its first token: [sequences, labels]."""
        packing = Packing(sequences, self.encoder.device)
        firsts = self.encoder.encode(packing)[packing.bounds[:-1].long()]
        return self.out(self.dense(firsts.float()).tanh()).softmax(1)
