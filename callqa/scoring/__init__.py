"""The stages that carry a stored call to the queue: transcribing and assessing."""
