"""What do reviewers need to know?"""
