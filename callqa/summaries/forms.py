from django import forms

from callqa.summaries.models import Mood


class MoodForm(forms.Form):
    start = forms.ChoiceField(label="At the start", choices=Mood, widget=forms.RadioSelect)
    end = forms.ChoiceField(label="At the end", choices=Mood, widget=forms.RadioSelect)
    seen = forms.CharField(required=False, widget=forms.HiddenInput)
