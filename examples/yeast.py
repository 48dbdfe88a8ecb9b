"""Soft clusters of gene profiles over the yeast cell cycle, missing cells and all.

    python examples/yeast.py yeast_alpha.csv

The data are the alpha-factor series of Spellman et al. (1998), Mol. Biol. Cell 9:3273-3297. The
file needs a column gene, a column phase, and a column for each time point.
"""

import sys

import softclust


def cluster_profiles(path):
    return softclust.cluster(path, 5, label="phase", standardize_rows=True)


if __name__ == "__main__":
    result = cluster_profiles(sys.argv[1])
    print(result)

    # The cycle is continuous, so many genes lie between two neighbouring clusters.
    genes = result.annotate().assign(strength=result.memberships.max(axis=1)).query("cluster >= 0")
    print(
        f"\n{(genes['strength'] < 0.5).mean():.0%} of the genes belong less than half to any one."
    )
    for cluster, members in genes.groupby("cluster"):
        print(f"Core of cluster {cluster}:", *members.nlargest(5, "strength")["gene"])
