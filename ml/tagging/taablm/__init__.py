"""TAABLM, the attention network that finds tags and judges their quality."""
