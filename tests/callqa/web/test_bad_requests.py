from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse


def test_too_many_files_are_named_as_the_cause(client_of, admin):
    files = [SimpleUploadedFile(f"{number}.txt", b"") for number in range(501)]
    page = client_of(admin).post(reverse("intake:upload"), {"files": files})
    reply = client_of(admin).post("/api/v1/submissions/", {"file": files})
    assert (page.status_code, reply.status_code) == (400, 400)
    assert "More than 500 files" in page["Reason"] in page.text
    assert "More than 500 files" in reply.json()["detail"]


def test_a_body_that_is_too_large_is_named_as_the_cause(client_of, admin):
    body = {"external_id": "x" * 3_000_000}
    reply = client_of(admin).post("/api/v1/surveys/", body, content_type="application/json")
    assert (reply.status_code, "more than 2.5 MB" in reply.json()["detail"]) == (400, True)


def test_an_unknown_host_is_named_as_the_cause(client):
    reply = client.get("/", headers={"Host": "elsewhere.example.org"})
    assert (reply.status_code, "CALLQA_URL" in reply.text) == (400, True)
