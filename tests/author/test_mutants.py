import ast

from autograder.author.mutants import mutants


def test_a_body_that_is_only_a_docstring_leaves_mutants_that_run():
    made = mutants('class Bad(ValueError):\n    """Bad."""\n\ndef f(x):\n    return x + 1\n')
    assert made and all(map(ast.parse, made.values()))


def test_a_line_that_comes_twice_is_changed_in_each_place():
    made = mutants("def f(x):\n    x += 1\n    x += 1\n")
    assert len([text for text in made.values() if "x -= 1" in text]) == 2
