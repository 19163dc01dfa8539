"""The work of `optseg data` and `optseg data fetch`."""

from optseg.files import resources
from optseg.files.cache import cache_folder
from optseg.models.wordnet import wordnet_file


def print_downloads() -> None:
    """Print each data set that can be downloaded, its licence, and whether it is here already."""
    print("Bundled: SUBTLEX-US (CC BY-NC-SA 4.0), Warriner's norms (CC BY-NC-ND 3.0), CMUdict")
    print(f"and wordfreq. Downloads are kept in {cache_folder()}\n")
    for name, resource in resources.RESOURCES.items():
        state = "here" if resources.downloaded_file(name) else "not here"
        print(f"{name:<13} {state:<9} {resource.title}; {resource.licence}")
    print("\nTo download one now:      optseg data fetch NAME")
    print("To use a copy of your own: optseg data add NAME FILE")


def fetch_downloads(names: list[str]) -> None:
    """Download the named data sets, and print where each is. All names are checked first."""
    for resource in [resources.find_resource(name) for name in names]:
        if resource.name == "wordnet":
            path = wordnet_file()  # nltk may have it already.
        else:
            path = resources.fetch_resource(resource.name)
        print(f"{resource.name} is in {path}")
