from itertools import count

from callqa.per_page import once_a_page, showing_a_page


def test_an_answer_lasts_for_its_page_and_no_longer():
    numbers = count()
    read = once_a_page(lambda person: next(numbers))
    with showing_a_page():
        assert [read("Ida"), read("Tom"), read("Ida")] == [0, 1, 0]
    assert [read("Ida"), read("Ida")] == [2, 3]
    with showing_a_page():
        assert read("Ida") == 4
