# Thin aliases for the `autograder` command. Each first sets up .venv with what it needs.
# E selects exercises, chapters, part-1, part-2, core, gpt, pretrain or chat:  make grade E=layer_norm
PYTHON ?= python3
BIN := .venv/bin

.PHONY: grade watch hint reset submit lab

grade watch hint reset: .venv/student.ok
	@$(BIN)/autograder $@ $(E)

submit: .venv/student.ok
	@$(BIN)/autograder submit

lab: .venv/lab.ok
	@$(BIN)/autograder lab $(or $(ARGS),plots)

.PRECIOUS: .venv/%.ok
.venv/%.ok:
	@$(PYTHON) autograder/set_up.py $*
	@touch $@ .venv/student.ok

# The students' zip has only what is above this line.
.PHONY: release demo stubs figures lint test test-all test-gpu audit bench

release: .venv/instructor.ok
	@$(BIN)/autograder release $(E)

demo: .venv/instructor.ok
	@$(BIN)/python -m tools.demo

stubs: .venv/student.ok
	@$(BIN)/autograder stubs

figures: .venv/dev.ok
	@$(BIN)/python -m tools.figures

lint: .venv/dev.ok
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	$(BIN)/pytest -n 2 -m "not heavy"

test-all: .venv/dev.ok
	$(BIN)/pytest -n 2 --dist loadfile -m heavy

test-gpu: .venv/dev.ok
	@$(BIN)/python -c 'import sys, torch; sys.exit(0 if torch.cuda.is_available() else \
		"This torch sees no GPU. Install a CUDA build into .venv: see docs/students.md")'
	$(BIN)/pytest tests/test_gpu.py tests/worker/test_device.py tests/lab tests/instructor/test_grade_class.py

audit: .venv/dev.ok
	@$(BIN)/autograder audit $(E)

bench: .venv/dev.ok
	@$(BIN)/python -m benchmarks $(ARGS)

# Install again when these change. Not so for students: an unzipped file may be dated in the future.
.venv/student.ok .venv/lab.ok .venv/instructor.ok .venv/dev.ok: pyproject.toml constraints.txt
