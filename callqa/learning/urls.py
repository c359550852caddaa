from django.urls import path

from callqa.learning.views import proof, training

app_name = "learning"
urlpatterns = [
    path("proof/", proof.proof, name="proof"),
    path("transcription/", proof.transcription, name="transcription"),
    path("models/", training.models, name="models"),
    path("models/train/", training.train, name="train"),
    path("models/<int:pk>/use/", training.use, name="use"),
    path("models/no-ranker/", training.use_no_ranker, name="use_no_ranker"),
    path("models/shipped-heads/", training.use_shipped_heads, name="use_shipped_heads"),
    path("models/shipped-mood/", training.use_shipped_mood, name="use_shipped_mood"),
]
