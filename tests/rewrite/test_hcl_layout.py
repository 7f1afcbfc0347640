import shutil
import subprocess
from pathlib import Path

import pytest

from tracker.rewrite.drafts import Draft
from tracker.rewrite.hcl_layout import adds_faults, realignment

FORMATTED = """\
resource "a" "b" {
  name     = "x)${var.y}" # one
  location = "zürich"     // two
  script   = <<-END
    a = 1
    long = 2
  END
  OLD      = [1, 2]
  tags = {
    a   = "%{if true}x%{endif}" /* three */
    OLD = 2
  }
  # A comment ends a group.
  z = 1
}
"""
RENAMED = """\
resource "a" "b" {
  name          = "x)${var.y}" # one
  location      = "zürich"     // two
  script        = <<-END
    a = 1
    long = 2
  END
  a_longer_name = [1, 2]
  tags = {
    a             = "%{if true}x%{endif}" /* three */
    a_longer_name = 2
  }
  # A comment ends a group.
  z = 1
}
"""


def realigned(before, old, new):
    after = Draft.of(Path("main.tf"), before.replace(old, new).encode())
    return after.edited(realignment(before, after.text)).text


def test_groups_are_lined_up_again():
    assert realigned(FORMATTED, "OLD", "a_longer_name") == RENAMED
    assert realigned(RENAMED, "a_longer_name", "OLD") == FORMATTED


@pytest.mark.skipif(not shutil.which("terraform"), reason="needs terraform")
@pytest.mark.parametrize("text", [FORMATTED, RENAMED])
def test_terraform_agrees(text):
    done = subprocess.run(["terraform", "fmt", "-"], input=text.encode(), capture_output=True)
    assert done.stdout.decode() == text


def test_comments_follow_a_longer_value():
    before = "a  = 1 # x\nbb = 2 # y\n"
    assert realigned(before, "1", "[100]") == "a  = [100] # x\nbb = 2     # y\n"


def test_a_group_that_is_split_or_joined_is_lined_up():
    assert (
        realigned("a    = 1\nlong = 2\nbb   = 3\n", "long = 2", "x {\n}")
        == "a = 1\nx {\n}\nbb = 3\n"
    )
    assert realigned("a = 1\nx {\n}\nbb = 3\n", "x {\n}\n", "") == "a  = 1\nbb = 3\n"


def test_what_was_not_lined_up_is_left():
    before = "a = 1\nold = 2\n\nb   = 1   # x\nold = 2 # y\n"
    assert (
        realigned(before, "old", "newer") == "a = 1\nnewer = 2\n\nb     = 1   # x\nnewer = 2 # y\n"
    )


@pytest.mark.parametrize(
    "after",
    [
        "x {\n a = 1\n a = 2\n}\n",
        "x { a = 1\n b = 2\n}\n",
        "x {\n a = 1 b = 2\n}\n",
        "x { y {} }\n",
    ],
)
def test_what_only_our_parser_accepts_is_a_fault(after):
    assert adds_faults("x { a = 1 }\ny {}\n", after)
    assert not adds_faults(after, after)
