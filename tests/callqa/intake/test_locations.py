import pytest
from django.urls import reverse

from callqa.intake.sources.locations import Folder, Unreachable


@pytest.fixture
def sources(settings, monkeypatch, tmp_path):
    """The sources folder of an installation whose operator has allowed no other."""
    monkeypatch.delenv("CALLQA_SOURCE_ROOTS")
    settings.HOME, settings.SOURCES_FOLDER = tmp_path / "home", tmp_path / "home" / "sources"
    settings.SOURCES_FOLDER.mkdir(parents=True)
    return settings.SOURCES_FOLDER


def test_by_default_only_the_sources_folder_is_allowed(sources, folder, admin, client_of):
    def add(location):
        form = {"name": "Leeds", "location": location, "minutes_between": 5, "time_zone": "UTC"}
        return client_of(admin).post(reverse("intake:new_source"), form)

    refusal = add(folder).text
    assert f"must lie inside {sources}." in refusal
    assert "CALLQA_SOURCE_ROOTS" in refusal
    assert add(sources / "leeds").status_code == 302


@pytest.mark.parametrize("inside", ["..", "../files", "../sources-old", "out", "out/deeper", "in"])
def test_no_spelling_or_link_leads_out_of_it(sources, folder, inside):
    (sources / "out").symlink_to(folder)
    (sources / "in").symlink_to(sources.parent / "files")
    with pytest.raises(Unreachable, match="must lie inside"):
        Folder(f"{sources}/{inside}")


def test_an_allowed_folder_may_be_a_link_but_never_opens_the_data_folder(
    sources, folder, tmp_path, monkeypatch
):
    (tmp_path / "link").symlink_to(folder)
    monkeypatch.setenv("CALLQA_SOURCE_ROOTS", f"{tmp_path / 'link'}:{sources.parent}")
    assert Folder(str(tmp_path / "link")).root == folder
    with pytest.raises(Unreachable, match="own data folder"):
        Folder(str(sources.parent / "files"))


def test_a_source_counts_the_problems_that_it_does_not_list(collect, source, monkeypatch):
    def entries(folder):
        folder.problems += [f"Folder {number} cannot be read." for number in range(1, 8)]
        return []

    monkeypatch.setattr(Folder, "entries", entries)
    collect()
    assert source.problem.endswith("Folder 5 cannot be read. And 2 more.")
