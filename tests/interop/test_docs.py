"""The commands that the README and the command's page show do run, and links between pages lead somewhere."""

import re
import subprocess

import pytest


@pytest.mark.parametrize("page", ["README.md", "docs/command.md"])
def test_commands_run(prof_convert, root, tmp_path, page):
    (tmp_path / "examples").symlink_to(root / "examples")
    script = "".join(re.findall(r"```sh\n(.*?)```", (root / page).read_text(), re.DOTALL))
    assert script.count("prof-convert ") >= 4
    environment = {"PATH": str(prof_convert.parent)}
    subprocess.run(["/bin/sh", "-ec", script], cwd=tmp_path, env=environment, check=True, capture_output=True)
    assert (tmp_path / "app.pb.gz").read_bytes().startswith(b"\x1f\x8b")


def test_the_example_rules_load(prof_convert, root, tmp_path):
    (tmp_path / "rules.yaml").write_text(
        re.findall(r"```yaml\n(.*?)```", (root / "docs/rules.md").read_text(), re.DOTALL)[0]
    )
    command = [prof_convert, "--rules", tmp_path / "rules.yaml", root / "examples/recording.jfr", "-"]
    assert b"Workload.scramble" in subprocess.run(command, check=True, capture_output=True).stdout


def test_links_lead_to_files(root):
    pages = [root / "README.md", *(root / "docs").rglob("*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_links_lead_to_headings(root):
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
        return [re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-")) for heading in headings]

    pages = [root / "README.md", root / "CHANGELOG.md", *(root / "docs").rglob("*.md")]
    links = [(page, *link) for page in pages for link in re.findall(r"\]\(([\w./-]*)#([^)]+)", page.read_text())]
    assert links
    assert [link for link in links if link[2] not in anchors(link[0].parent / (link[1] or link[0].name))] == []


def test_the_table_of_formats_has_those_of_the_command(prof_convert, root):
    help_text = subprocess.run([prof_convert, "--help"], check=True, capture_output=True, text=True).stdout
    listed = re.findall(
        r"^  (\S+) +(read )? *(write )?", help_text.split("\nFormats")[1].split("\n\n")[0], re.MULTILINE
    )
    cells = re.findall(r"^\|(.*?)\|(.*?)\|(.*?)\|", (root / "docs/formats.md").read_text(), re.MULTILINE)
    table = {
        name: (bool(read.strip()), bool(write.strip()))
        for names, read, write in cells
        for name in re.findall("`(.+?)`", names)
    }
    assert table == {name: (bool(read), bool(write)) for name, read, write in listed}


@pytest.mark.parametrize("page", ["docs/slow-service.md", "docs/leak.md", "docs/report.md"])
def test_sessions_print_what_they_show(prof_convert, root, page):
    """In a console block, "$ " starts a command, and "..." stands for lines that are left out."""
    blocks = "".join(re.findall(r"```console\n(.*?)```", (root / page).read_text(), re.DOTALL))
    steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", blocks, re.MULTILINE)
    assert steps
    environment = {"PATH": str(prof_convert.parent), "TZ": "UTC"}
    for command, shown in steps:
        result = subprocess.run(["/bin/sh", "-c", command], cwd=root, env=environment, check=True, capture_output=True)
        pattern = "".join(r"(?:.*\n)*" if line == "..." else re.escape(line) + r" *\n" for line in shown.splitlines())
        assert re.fullmatch(pattern, result.stdout.decode()), f"{command} printed:\n{result.stdout.decode()}"
