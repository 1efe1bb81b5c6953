"""The man page and the completions, read by man's and the shells' own programs."""

import os
import re

from installation import InstalledTest, shell

# Each takes the completion's file and lines to complete, and prints a line of offers for each.
BASH = r"""
source "$1"
compopt() { COMPREPLY=("$2"); }
for line in "${@:2}"; do
    read -ra COMP_WORDS <<<"${line//=/ = }"
    [[ $line != *' ' ]] || COMP_WORDS+=('')
    COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
    _podsim
    echo "${COMPREPLY[*]}"
done
"""
FISH = r"""
source $argv[1]
for line in $argv[2..]
    echo (complete --do-complete $line | string replace -r '\t.*' '' | string replace -r '.*=' '')
end
"""
# zsh completes only on a terminal, so one is made, in which compadd also prints what it adds.
ZSH = r"""
zmodload zsh/zpty
cat >.zshrc <<END
fpath=(${(q)1:h} \$fpath); autoload compinit; compinit -u -D
compadd() {
    local found
    ((\${@[(I)-[ADO]]})) || { builtin compadd -O found "\$@"; print -rn -- "\$found " >>offers }
    builtin compadd "\$@"
}
offer() { _main_complete; compstate[insert]= compstate[list]=; print >>offers; print FIN''ISHED }
zle -C offer complete-word offer; bindkey -e '^I' offer; print REA''DY
END
ZDOTDIR=$PWD zpty inner zsh -d -i
zpty -r inner seen '*READY*'
for line in "${@:2}"; do
    zpty -w -n inner $'\C-u'"$line"$'\t'
    zpty -r inner seen '*FINISHED*'
done
zpty -d inner
cat offers
"""


class Manual(InstalledTest):
    def helps(self):
        listing = self.call("--help").stdout.split("Commands\n")[1].split("\n\n")[0]
        names = [line.split()[0] for line in listing.splitlines()]
        return {name: self.call("help", name).stdout for name in names}

    def assert_completes(self, words, file, files, folders):
        helps = self.helps()
        self.save("folder/inside", "")
        self.save("file.json", "")
        wanted = {
            "podsim ": {*helps, "help"}, "podsim help sw": {"sweep"},
            **{f"podsim {name} --": set(re.findall(r"^  (--\S+)", text, re.MULTILINE))
               for name, text in helps.items()},
            "podsim init ": {it["name"] for it in self.ask("init", "--list")["examples"]},
            "podsim collective all_to": {"all_to_all", "all_to_all_v"},
            "podsim collective barrier --backend t": {"threads", "tcp"},
            "podsim topology --device=v5": {"v5e", "v5p"}, "podsim devices id": {"ideal"},
            "podsim run --seed ": set(), "podsim run f": files, "podsim run a --out f": folders}
        offers = shell(*words, self.prefix / "share" / file, *wanted, cwd=self.folder, timeout=120,
                       env={"PATH": os.environ["PATH"], "HOME": str(self.folder), "TERM": "xterm"})
        for (line, want), got in zip(wanted.items(), offers.splitlines(), strict=True):
            got = {word.rstrip("/") for word in got.split()} - {"--help", "--version"}
            self.assertEqual(got, want - {"--help"}, line)

    def test_bash(self):
        """Files and folders are left to bash, by these options."""
        self.assert_completes(["bash", "-c", BASH, "-"], "bash-completion/completions/podsim",
                              {"default"}, {"dirnames"})

    def test_zsh(self):
        self.assert_completes(["zsh", "-f", "-c", ZSH, "-"], "zsh/site-functions/_podsim",
                              {"file.json", "folder"}, {"folder"})

    def test_fish(self):
        self.assert_completes(["fish", "--no-config", "-c", FISH],
                              "fish/vendor_completions.d/podsim.fish", {"file.json", "folder"},
                              {"folder"})

    def test_the_man_page_has_every_line_of_every_help(self):
        shown = shell("mandoc", "-Tascii", "-Owidth=500", "-Werror",
                      self.prefix / "share/man/man1/podsim.1")
        page = " ".join(re.sub(".\b", "", shown).split())
        statuses = self.call("--help").stdout.split("Exit status")[1]
        for line in "".join([*self.helps().values(), statuses]).splitlines():
            if line not in ("Options", "Examples"):
                self.assertIn(" ".join(line.removeprefix("Usage:").split()), page)

    def test_the_man_page_of_results_is_installed(self):
        shown = shell("mandoc", "-Tascii", "-Werror",
                      self.prefix / "share/man/man5/podsim-results.5")
        self.assertIn("events.jsonl", re.sub(".\b", "", shown))
