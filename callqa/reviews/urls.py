from django.urls import include, path

from callqa.reviews.views import actions, call, disputes, lists, reviewing

of_a_call = [
    path("", call.call, name="call"),
    path("ready/", call.refresh_when_ready, name="ready"),
    path("skip/", lists.next_call, name="skip"),
    path("rerank/", lists.rerank, name="rerank"),
    path("hold/", reviewing.hold, name="hold"),
    path("discard/", reviewing.discard, name="discard"),
    path("answer/", reviewing.answer, name="answer"),
    path("evidence/", reviewing.evidence, name="evidence"),
    path("comments/", reviewing.comment, name="comment"),
    path("comments/<int:comment>/delete/", reviewing.delete_comment, name="delete_comment"),
    path("submit/", reviewing.submit, name="submit"),
    path("swap-speakers/", reviewing.swap_speakers, name="swap_speakers"),
    path("speaker/", reviewing.set_speaker, name="set_speaker"),
    path("text/", reviewing.correct_text, name="correct_text"),
    path("text/masking/", reviewing.correction_masking, name="correction_masking"),
    path("mask/", reviewing.mask, name="mask"),
    path("alerts/<slug:key>/acknowledge/", reviewing.acknowledge_alert, name="acknowledge_alert"),
    path("acknowledge/", disputes.acknowledge, name="acknowledge"),
    path("contest/", disputes.contest, name="contest"),
    path("actions/<slug:name>/", actions.action, name="action"),
]

app_name = "reviews"
urlpatterns = [
    path("queue/", lists.queue, name="queue"),
    path("queue/next/", lists.next_call, name="next"),
    path("queue/deal/", lists.deal, name="deal"),
    path("queue/undo/", lists.undo_reranking, name="undo_reranking"),
    path("disputes/", disputes.listed, name="disputes"),
    path("disputes/<int:pk>/decide/", disputes.decide, name="decide"),
    path("my-calls/", lists.mine, name="mine"),
    path("calls/<int:pk>/", include(of_a_call)),
]
