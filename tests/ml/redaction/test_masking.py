import pytest

from ml.dialogue import NOT_UNDERSTOOD, Dialogue, Span, Speaker, Utterance, Word
from ml.redaction.kinds import Kind
from ml.redaction.redact import mask, redact


def timed(*words, speaker=Speaker.CUSTOMER):
    words = tuple(Word(*word) for word in words)
    return Utterance(speaker, " ".join(w.text for w in words), words[0].start, words[-1].end, words)


def untimed(text, start=None, end=None):
    return Utterance(Speaker.CUSTOMER, text, start, end)


def test_a_mask_is_one_word_and_is_muted_between_its_neighbours():
    said = timed(("It's", 1, 1.2), ("715", 2, 2.1), ("139-0787,", 3, 3.2), ("thanks.", 6, 6.5))
    result = redact(Dialogue((said,)))
    assert result.dialogue.utterances[0].words[1] == Word("[phone number],", 2, 3.2)
    assert result.muted == ((0.9, 6.3),)


def test_a_last_numeral_that_ends_early_is_muted_past_a_reply_until_its_speaker_resumes():
    result = redact(
        Dialogue(
            (
                timed(("Number?", 9, 10), speaker=Speaker.AGENT),
                timed(("715-139-0787", 10, 10.5)),
                timed(("Okay.", 11, 11.3), speaker=Speaker.AGENT),
                timed(("Thanks.", 15, 15.4)),
            )
        )
    )
    assert result.muted == ((9.7, 15.3),)


def test_muting_past_a_secret_ends_where_a_full_reply_begins():
    reply = timed(*((word, 12 + n, 13 + n) for n, word in enumerate("ABCD")), speaker=Speaker.AGENT)
    assert redact(Dialogue((timed(("715-139-0787", 10, 11)), reply))).muted == ((2.7, 12.3),)


def test_spelled_letters_are_given_as_long_as_digits():
    asked = timed(("Postcode?", 8, 10), speaker=Speaker.AGENT)
    assert redact(Dialogue((asked, timed(("D-N-4-7-Q-Z", 10, 11))))).muted == ((9.7, 15.1),)


def test_a_word_that_is_stretched_over_dropped_speech_is_muted_with_the_secret_beside_it():
    asked = timed(("Postcode?", 1, 3), speaker=Speaker.AGENT)
    said = timed(
        ("Yes,", 3.5, 3.8), ("and", 4, 5.2), ("it's", 5.5, 5.8), ("SW1A", 6, 7), ("2AA", 7, 8)
    )
    assert redact(Dialogue((asked, said), 8)).muted == ((3.5, 8.3),)


def test_where_words_may_have_been_dropped_earlier_in_the_answer_is_muted_too():
    lines = (
        timed(("Password?", 1, 2), speaker=Speaker.AGENT),
        timed(("I'll", 3.4, 4.2), ("spell", 4.6, 5), ("it.", 5, 5.2)),
        timed(("So,", 6.5, 6.7), ("it's", 7.1, 7.5), ("Q-U-E-L-L.", 7.5, 9.8)),
    )
    assert redact(Dialogue(lines, 10)).muted == ((3.1, 4.5), (5.2, 6.5), (7.2, 10.3))


def test_the_pause_between_groups_is_muted_because_a_group_may_be_timed_as_part_of_the_next():
    groups = (
        timed(("715", 32.3, 33.8)),
        timed(("Okay.", 36.5, 36.9), speaker=Speaker.AGENT),
        timed(("1390787.", 37.1, 39.6)),
    )
    ((start, end),) = redact(Dialogue(groups)).muted
    assert start < 32.3 < 39.6 < end


def test_speech_without_words_is_muted_where_a_secret_was_asked_for_and_nowhere_else():
    asked = timed(("Your", 0, 1), ("PIN?", 1, 2), speaker=Speaker.AGENT)
    greeted = timed(("Hello?", 0, 2), speaker=Speaker.AGENT)
    lost = timed((NOT_UNDERSTOOD, 3, 7))
    result = redact(Dialogue((asked, lost), 7))
    assert (result.dialogue.utterances[1].text, result.muted) == ("[PIN]", ((2.7, 7.3),))
    assert redact(Dialogue((greeted, lost), 7)).muted == ()


def test_an_utterance_without_word_times_is_muted_whole():
    assert redact(Dialogue((untimed("My PIN is 4821, thanks.", 0.1, 4),))).muted == ((0, 4.3),)


def test_a_secret_that_ends_a_line_without_word_times_is_muted_past_the_lines_end():
    assert redact(Dialogue((untimed("My PIN is 4821.", 0.1, 4),))).muted == ((0, 5.1),)


def test_a_line_with_only_a_start_is_muted_until_the_next():
    lines = (untimed("My PIN is 4821.", 5), untimed("That is all.", 9))
    assert redact(Dialogue(lines)).muted == ((4.7, 10.3),)


def test_a_line_without_times_is_muted_between_the_timed_lines_around_it():
    lines = (untimed("Hello.", 5), untimed("My PIN is 4821."), untimed("That is all.", 20))
    assert redact(Dialogue(lines)).muted == ((4.7, 20.3),)


def test_a_reviewer_masks_part_of_a_word_and_the_whole_word_is_muted():
    said = timed(("Ask", 1, 1.3), ("for", 1.4, 1.6), ("(Rosebud).", 2, 2.6), ("Bye.", 3, 3.2))
    result = mask(Dialogue((said,)), [Span(0, 9, 16)], Kind.PASSWORD)
    assert result.dialogue.utterances[0].text == "Ask for ([password]). Bye."
    assert result.muted == ((1.3, 3.3),)


def test_masking_into_an_earlier_mask_replaces_all_of_it():
    result = mask(Dialogue((untimed("It is [PIN] tiger now"),)), [Span(0, 9, 18)], Kind.PASSWORD)
    assert result.dialogue.utterances[0].text == "It is [password] now"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("so", "so"),
        ("cancel it", "cancel it"),
        ("so Rosebud cancel", "so [redacted] cancel"),
        ("bud cancel", "[redacted] cancel"),
        ("seb", "[redacted]"),
        ("it Xanadu!", "it [redacted]!"),
    ],
)
def test_stored_offsets_follow_the_text(before, after):
    text = "so Rosebud cancel it Xanadu!"
    result = mask(Dialogue((untimed(text),)), [Span(0, 21, 27), Span(0, 3, 10)])
    span = result.shift(Span(0, text.index(before), text.index(before) + len(before)))
    assert result.dialogue.utterances[0].text[span.start : span.end] == after


@pytest.mark.parametrize("span", [Span(1, 0, 2), Span(-1, 0, 2), Span(0, 2, 99), Span(0, 2, 3)])
def test_a_span_that_holds_no_text_is_refused(span):
    with pytest.raises(ValueError, match="holds no text"):
        mask(Dialogue((untimed("Hi there"),)), [span])


def test_a_line_with_only_a_start_is_silenced_by_hand_with_its_neighbours_and_no_more():
    lines = tuple(Utterance(Speaker.AGENT, "Zed", start) for start in range(0, 60, 10))
    assert mask(Dialogue(lines, 60), [Span(2, 0, 3)]).muted == ((9.7, 40.3),)
