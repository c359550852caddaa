from tests.callqa.permissions.cases import SIGNED_IN, Case

CASES = {"masking": Case(SIGNED_IN, method="post")}
