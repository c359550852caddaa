from callqa.demo.cast import Cast


def seed(cast: Cast) -> None:
    pass
