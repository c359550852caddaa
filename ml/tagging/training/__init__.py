"""Training sentence models from labelled sentences and from reviewers' answers."""

from ml.tagging.training.sentence_models import train_sentence_models

__all__ = ["train_sentence_models"]
