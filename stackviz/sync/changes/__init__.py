"""What has changed on GitHub?"""
