from tests.callqa.permissions.cases import Case, the_call

CASES = {"summaries:mood": Case({"supervisor"}, the_call)}
